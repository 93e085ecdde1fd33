heap_size = 1;
