use subject::escape;

fn main() {
    let escaped = escape("say \"hello\"");
    assert_eq!(escaped, "say &quot;hello&quot;");
}
