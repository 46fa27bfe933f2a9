//! Races, dangling views and type confusion do not compile. After a change to the compiler's wording,
//! run with `TRYBUILD=overwrite` and review the `.stderr` files.

#[test]
fn misuse_does_not_compile() {
    trybuild::TestCases::new().compile_fail("tests/compile_fail/*.rs");
}
