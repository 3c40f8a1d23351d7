#![forbid(unsafe_code)]
use std::os::fd::AsRawFd;
use subject::aio::{IoContext, IoControlBlock, IOCB_CMD_PREAD};
fn main() {
    let file = std::fs::File::open("/dev/zero").unwrap();
    let freed = vec![1u8; 64].as_mut_ptr() as u64;
    let mut read = IoControlBlock {
        aio_fildes: file.as_raw_fd() as u32,
        aio_lio_opcode: IOCB_CMD_PREAD as u16,
        aio_buf: freed,
        aio_nbytes: 64,
        ..Default::default()
    };
    println!("{:?}", IoContext::new(1).unwrap().submit(&[&mut read]));
}
