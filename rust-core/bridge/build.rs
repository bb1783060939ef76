fn main() {
    // Otherwise a program that links the library by its path would look for it there for ever.
    match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux") => println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,liberebus.so"),
        Ok("macos") => {
            println!("cargo::rustc-cdylib-link-arg=-Wl,-install_name,@rpath/liberebus.dylib")
        }
        _ => {}
    }
}
