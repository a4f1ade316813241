int count(void) { return 256; }
