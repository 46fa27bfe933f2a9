//! Whatever text a user gives, the result is a value or a clear error.

mod fuzz;
mod hostile;

use libtest_mimic::Trial;

pub fn trials() -> Vec<Trial> {
    [fuzz::trials(), hostile::trials()].into_iter().flatten().collect()
}
