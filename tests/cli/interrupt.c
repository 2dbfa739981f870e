/* Preloaded into a command, it counts the calls that change the file system. Before call number STOP_AT the process
 * stops, and call number FAIL_AT fails. */

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_at(const char *variable, long step) {
    const char *value = getenv(variable);
    return value != NULL && strtol(value, NULL, 10) == step;
}

static bool fails(void) {
    static long step;
    if (is_at("STOP_AT", ++step)) raise(SIGSTOP);
    if (!is_at("FAIL_AT", step)) return false;
    errno = EIO;
    return true;
}

/* These take the place of the C library's. */
int shim_mkdirat(int folder, const char *path, mode_t mode) __asm__("mkdirat");
int shim_linkat(int from_folder, const char *from, int to_folder, const char *to, int flags) __asm__("linkat");
int shim_renameat(int from_folder, const char *from, int to_folder, const char *to) __asm__("renameat");
int shim_unlinkat(int folder, const char *path, int flags) __asm__("unlinkat");
int shim_fsync(int descriptor) __asm__("fsync");

int shim_mkdirat(int folder, const char *path, mode_t mode) {
    return fails() ? -1 : (int)syscall(SYS_mkdirat, folder, path, mode);
}

int shim_linkat(int from_folder, const char *from, int to_folder, const char *to, int flags) {
    return fails() ? -1 : (int)syscall(SYS_linkat, from_folder, from, to_folder, to, flags);
}

int shim_renameat(int from_folder, const char *from, int to_folder, const char *to) {
    return fails() ? -1 : (int)syscall(SYS_renameat2, from_folder, from, to_folder, to, 0);
}

int shim_unlinkat(int folder, const char *path, int flags) {
    return fails() ? -1 : (int)syscall(SYS_unlinkat, folder, path, flags);
}

/* A killed process loses nothing that it has written, so the test need not wait for the disk. */
int shim_fsync(int descriptor) { return fails() ? -1 : 0; }
