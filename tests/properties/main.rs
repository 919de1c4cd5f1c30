//! What must hold for every input, tried on generated ones. The seed is fixed, so runs agree.
//! To search further: `PROPTEST_CASES=20000 cargo test --test properties`.

mod generate;
mod style;

mod constraint;
mod edit;
mod fuzz;
mod inheritance;
mod literal;
mod splice;
