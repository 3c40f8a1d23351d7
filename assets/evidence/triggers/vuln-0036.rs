#![forbid(unsafe_code)]
use subject::{functions::FunctionFlags, Connection, NO_PARAMS};
#[repr(align(4096))]
struct Wide(u8);
fn main() {
    let db = Connection::open_in_memory().unwrap();
    db.create_scalar_function("f", 1, FunctionFlags::SQLITE_UTF8, |call| {
        let _ = call.set_aux(0, 1u8);
        Ok(call.get_aux::<Wide>(0).is_ok())
    })
    .unwrap();
    println!("{:?}", db.query_row("SELECT f(0)", NO_PARAMS, |row| row.get::<_, bool>(0)));
}
