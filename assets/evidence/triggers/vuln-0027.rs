#![forbid(unsafe_code)]
use std::io;
struct Bytes(std::vec::IntoIter<u8>);
impl subject::input::ReadBytes for Bytes {
    fn read_u8(&mut self) -> io::Result<u8> {
        self.0.next().ok_or(io::ErrorKind::UnexpectedEof.into())
    }
    fn read_u8_or_eof(&mut self) -> io::Result<Option<u8>> {
        Ok(self.0.next())
    }
    fn read_into(&mut self, _: &mut [u8]) -> io::Result<()> {
        unimplemented!()
    }
    fn skip(&mut self, _: u32) -> io::Result<()> {
        unimplemented!()
    }
}
fn crc(bytes: &[u8], width: u32, polynomial: u32) -> u32 {
    bytes.iter().fold(0, |sum, &byte| {
        (0..8).fold(sum ^ (byte as u32) << (width - 8), |s, _| {
            (s << 1 ^ (s >> (width - 1)) * polynomial) & ((1 << width) - 1)
        })
    })
}
fn main() {
    // One mono frame of 17 samples, whose residual has two partitions of 8.
    let mut frame = vec![0xff, 0xf8, 0x69, 0x08, 0, 16];
    frame.push(crc(&frame, 8, 0x07) as u8);
    let bits = concat!("00010000", "00", "0001", "0000", "11111111", "0000", "11111111", "00");
    frame.extend((0..5).map(|i| u8::from_str_radix(&bits[8 * i..8 * i + 8], 2).unwrap()));
    frame.extend((crc(&frame, 16, 0x8005) as u16).to_be_bytes());
    match subject::frame::FrameReader::new(Bytes(frame.into_iter())).read_next_or_eof(Vec::new()) {
        Ok(Some(block)) => println!("{:?}", block.into_buffer()),
        _ => println!("refused"),
    }
}
