fn main() {
    let mut few: Vec<u8> = Vec::with_capacity(32);
    few.push(1);
    // SAFETY: bytes are valid as bytes, and their alignment is the same.
    let bytes = unsafe { subject::guarded_transmute_to_bytes_vec(few) };
    println!("{}", bytes.len());
}
