#![forbid(unsafe_code)]
use subject::{
    functions::{Aggregate, Context, FunctionFlags},
    Connection, Result, NO_PARAMS,
};
struct StartsAt<'a>(&'a i64);
impl Aggregate<i64, i64> for StartsAt<'_> {
    fn init(&self) -> i64 {
        *self.0
    }
    fn step(&self, _: &mut Context<'_>, _: &mut i64) -> Result<()> {
        Ok(())
    }
    fn finalize(&self, sum: Option<i64>) -> Result<i64> {
        Ok(sum.unwrap_or(0))
    }
}
fn main() {
    let db = Connection::open_in_memory().unwrap();
    let start = Box::new(5);
    db.create_aggregate_function("f", 1, FunctionFlags::SQLITE_UTF8, StartsAt(&start)).unwrap();
    drop(start);
    println!("{:?}", db.query_row("SELECT f(0)", NO_PARAMS, |row| row.get::<_, i64>(0)));
}
