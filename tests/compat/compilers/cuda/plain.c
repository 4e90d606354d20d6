int from_c(void) { return (int)sizeof('c'); }
