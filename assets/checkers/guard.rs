//! Linked into each program that is checked. It sends reports to supervise.rs, each under a NUL byte and a topic.
//! A report may quote a name that the program chose, such as a thread's, but no name can hold that byte.
use std::backtrace::Backtrace;

extern "C" {
    fn prctl(option: i32, ...) -> i32;
    fn fcntl(descriptor: i32, command: i32, ...) -> i32;
    fn write(descriptor: i32, bytes: *const u8, length: usize) -> isize;
    fn signal(number: i32, handler: extern "C" fn(i32)) -> usize;
}

const VALGRIND_CHANNEL: i32 = 8;
const CHANNEL: i32 = 9;
const PR_SET_DUMPABLE: i32 = 4;
const F_SETFD: i32 = 2;
const FD_CLOEXEC: i32 = 1;
const SIGABRT: i32 = 6;

fn send(bytes: &[u8]) {
    unsafe { write(CHANNEL, bytes.as_ptr(), bytes.len()) };
}

#[used]
#[link_section = ".init_array"]
static BEFORE_MAIN: extern "C" fn() = start;

extern "C" fn start() {
    unsafe {
        // Safe code could otherwise open /proc/self/mem, or hand the channels to a program that replaces it.
        prctl(PR_SET_DUMPABLE, 0usize);
        fcntl(VALGRIND_CHANNEL, F_SETFD, FD_CLOEXEC);
        fcntl(CHANNEL, F_SETFD, FD_CLOEXEC);
        signal(SIGABRT, on_abort);
        #[cfg(asan)]
        asan::__asan_set_error_report_callback(asan::on_report);
    }
    send(b"\0started\n");
}

/// A failed precondition check prints and aborts, as any program can. Only the stack tells them apart.
extern "C" fn on_abort(_: i32) {
    send(format!("\0aborted\n{}\n", Backtrace::force_capture()).as_bytes());
}

/// These stand in for the C library's. The kernel would refuse too, but valgrind then loses track of the stack.
mod processes {
    const EPERM: i32 = 1;

    extern "C" {
        fn __errno_location() -> *mut i32;
    }

    #[no_mangle]
    extern "C" fn posix_spawnp() -> i32 {
        super::send(b"\0no-process\n");
        EPERM
    }

    #[no_mangle]
    extern "C" fn fork() -> i32 {
        unsafe { *__errno_location() = posix_spawnp() };
        -1
    }
}

#[cfg(asan)]
mod asan {
    use std::ffi::{c_char, CStr};

    /// Room for a `pthread_attr_t`.
    type Attributes = [u64; 16];

    extern "C" {
        pub fn __asan_set_error_report_callback(callback: extern "C" fn(*const c_char));
        fn pthread_self() -> usize;
        fn pthread_getattr_np(thread: usize, attributes: *mut Attributes) -> i32;
        fn pthread_attr_getstack(attributes: *const Attributes, start: *mut usize, size: *mut usize) -> i32;
    }

    pub extern "C" fn on_report(report: *const c_char) {
        super::send(b"\0asan\n");
        super::send(unsafe { CStr::from_ptr(report) }.to_bytes());
        let (mut attributes, mut start, mut size) = ([0; 16], 0, 0);
        unsafe {
            if pthread_getattr_np(pthread_self(), &mut attributes) == 0 {
                pthread_attr_getstack(&attributes, &mut start, &mut size);
            }
        }
        super::send(format!("\0stack\n{start} {}\n", start + size).as_bytes());
    }
}

/// Rust must free a block with the size that it asked for. C's `free` takes no size, so AddressSanitizer cannot check.
#[cfg(sizes)]
mod sizes {
    use super::send;
    use std::alloc::{GlobalAlloc, Layout, System};
    use std::backtrace::Backtrace;

    extern "C" {
        fn __sanitizer_get_ownership(block: *const u8) -> i32;
        fn __sanitizer_get_allocated_size(block: *const u8) -> usize;
        fn _exit(code: i32) -> !;
    }

    /// No machine grants more, so such a refusal says nothing of this one.
    const PLAUSIBLE_BYTES: usize = 1 << 38;

    struct Checked;

    #[global_allocator]
    static ALLOCATOR: Checked = Checked;

    unsafe fn check(block: *mut u8, layout: Layout) {
        // AddressSanitizer has a better report for a block that is not live.
        if __sanitizer_get_ownership(block) == 0 {
            return;
        }
        let (asked, given) = (__sanitizer_get_allocated_size(block), layout.size());
        if asked != given {
            let stack = Backtrace::force_capture();
            send(format!("\0size\nA block of {asked} bytes is freed as one of {given}.\n{stack}\n").as_bytes());
            _exit(1);
        }
    }

    fn noted(block: *mut u8, size: usize) -> *mut u8 {
        if block.is_null() && size < PLAUSIBLE_BYTES {
            send(b"\0no-memory\n");
        }
        block
    }

    unsafe impl GlobalAlloc for Checked {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            noted(System.alloc(layout), layout.size())
        }

        unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
            noted(System.alloc_zeroed(layout), layout.size())
        }

        unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
            check(block, layout);
            noted(System.realloc(block, layout, size), size)
        }

        unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
            check(block, layout);
            System.dealloc(block, layout)
        }
    }
}
