fn main() {
    // Otherwise a program that links the library by its path would look for it there for ever.
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,liberebus.so");
    }
}
