#![forbid(unsafe_code)]
use subject::{
    vtab::{Context, VTabCursor, Values},
    Result,
};
struct NoHeader;
impl VTabCursor for NoHeader {
    fn filter(&mut self, _: i32, _: Option<&str>, _: &Values<'_>) -> Result<()> {
        Ok(())
    }
    fn next(&mut self) -> Result<()> {
        Ok(())
    }
    fn eof(&self) -> bool {
        true
    }
    fn column(&self, _: &mut Context, _: i32) -> Result<()> {
        Ok(())
    }
    fn rowid(&self) -> Result<i64> {
        Ok(0)
    }
}
fn main() {}
