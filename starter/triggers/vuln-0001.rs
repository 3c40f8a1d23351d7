use subject::sample;

fn main() {
    let points = vec![0u16, 100, 400, 900];
    let level = sample(&points, 255);
    assert_eq!(level, Some(900));
}
