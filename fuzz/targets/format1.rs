#![no_main]

erebus_fuzz::target!(format1);
