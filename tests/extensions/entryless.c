/* A shared object that is no extension. */
const int entryless = 1;
