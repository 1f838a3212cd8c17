/* ISO C wants one declaration in a file, and a header may hold only macros. */
int main(void) { return 0; }
