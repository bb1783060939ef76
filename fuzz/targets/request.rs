#![no_main]

erebus_fuzz::target!(request);
