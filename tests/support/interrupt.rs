//! A library that tests load into llmwiki with `LD_PRELOAD`, to interrupt it just before one of its writes.
//!
//! A write is a rename or a delete. Before the one numbered `INTERRUPT_AT`, this creates the file `INTERRUPT_SIGN`.
//! Then it kills the process; or, if `INTERRUPT_EDIT` is set, appends that to the file which is about to go.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::io::Write;
use std::sync::Mutex;

unsafe extern "C" {
    fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
    fn raise(signal: c_int) -> c_int;
}

const NEXT_LIBRARY: *mut c_void = -1isize as *mut c_void;
const SIGKILL: c_int = 9;

static WRITES: Mutex<usize> = Mutex::new(0);

fn before_write(paths: &[*const c_char]) {
    // Git, which llmwiki runs, inherits the library too.
    if !std::env::current_exe().is_ok_and(|program| program.ends_with("llmwiki")) {
        return;
    }
    let mut writes = WRITES.lock().unwrap();
    *writes += 1;
    if std::env::var("INTERRUPT_AT") != Ok(writes.to_string()) {
        return;
    }
    let mut sign = std::fs::File::create(std::env::var("INTERRUPT_SIGN").unwrap()).unwrap();
    let Ok(edit) = std::env::var("INTERRUPT_EDIT") else {
        unsafe { raise(SIGKILL) };
        return;
    };
    let paths = paths.iter().map(|path| unsafe { CStr::from_ptr(*path) }.to_str().unwrap());
    for path in paths.filter(|path| !path.contains(".llmwiki-tmp-") && !path.contains(".llmwiki-pending-prompts")) {
        // A file that llmwiki is about to create is created under it too.
        let mut file = std::fs::File::options().append(true).create(true).open(path).unwrap();
        file.write_all(edit.as_bytes()).unwrap();
        sign.write_all(path.as_bytes()).unwrap();
        break;
    }
}

unsafe fn real<F: Copy>(name: &CStr) -> F {
    unsafe { std::mem::transmute_copy(&dlsym(NEXT_LIBRARY, name.as_ptr())) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn rename(old: *const c_char, new: *const c_char) -> c_int {
    before_write(&[old, new]);
    unsafe { real::<extern "C" fn(*const c_char, *const c_char) -> c_int>(c"rename")(old, new) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn renameat2(from: c_int, old: *const c_char, to: c_int, new: *const c_char, flags: c_uint) -> c_int {
    before_write(&[old, new]);
    type Rename = extern "C" fn(c_int, *const c_char, c_int, *const c_char, c_uint) -> c_int;
    unsafe { real::<Rename>(c"renameat2")(from, old, to, new, flags) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn unlink(path: *const c_char) -> c_int {
    before_write(&[path]);
    unsafe { real::<extern "C" fn(*const c_char) -> c_int>(c"unlink")(path) }
}
