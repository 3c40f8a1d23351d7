use world::*;

#[test]
#[allow(deprecated)]
fn stay_a_test_too() {
    assert_eq!([Stack(vec![])].map(|stack| stack.len()), [100]);
    assert_eq!(Stack(vec![]).go_deprecated(), 30);
}
