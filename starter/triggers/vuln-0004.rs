use subject::Window;

fn main() {
    let mut window = Window::new(1024);
    window.literal(b"abcdefgh").unwrap();
    window.repeat(8, 64).unwrap();
    let output = window.finish();
    assert_eq!(output, b"abcdefgh".repeat(9));
}
