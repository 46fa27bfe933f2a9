//! Passes on the target's name, which `cc` needs to find the C++ compiler at run time.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-env=GPUIMG_TARGET={}", std::env::var("TARGET").expect("cargo sets TARGET"));
}
