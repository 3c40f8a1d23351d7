// edition: 2021
// mutations: benign-comments, malignant-comments, benign-blocks, remove-comments
// trap: the line on which a function starts may itself start inside a string or a block comment
/* A comment comes first. */ fn first() -> u8 { 1 }
const TEXT: &str = "one
two"; fn after_string() -> u8 { 2 }
/* opens
closes */ fn after_comment() -> u8 { 3 }

const QUOTED: &str = stringify!(
    fn quoted() {
        work();
    }
);

fn plain() -> u8 {
    first() + after_string() + after_comment() // six
}

fn main() {
    println!("{:?} {:?} {}", TEXT, QUOTED, plain());
}
