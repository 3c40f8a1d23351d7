#![forbid(unsafe_code)]
use subject::{functions::FunctionFlags, Connection, NO_PARAMS};
fn main() {
    let db = Connection::open_in_memory().unwrap();
    db.create_scalar_function("f", 1, FunctionFlags::SQLITE_UTF8, |call| {
        let _ = call.set_aux(0, 1i64);
        let first = call.get_aux::<i64>(0)?.unwrap();
        let _ = call.set_aux(0, 2i64);
        Ok(*first)
    })
    .unwrap();
    println!("{:?}", db.query_row("SELECT f(0)", NO_PARAMS, |row| row.get::<_, i64>(0)));
}
