//! Functions of the C library that programs call without including their header. The build script reads this too.

/// With nvcc, every `.cu` file has `<string.h>`.
pub const OF_STRING: &str = "memchr memcmp memcpy memmove memset strcasecmp strcat strchr strcmp strcpy strdup strerror \
    strlen strncasecmp strncat strncmp strncpy strrchr strstr strtok";

/// Older C++ libraries brought `<unistd.h>` along. `read`, `close` and other words that users choose are left out.
pub const OF_UNISTD: &str = "ftruncate getcwd gethostname getopt getpagesize getpid isatty lseek sysconf usleep";
