/* On loading, points each function `f` that the tester imports at our `adapter_f`, if there is one.
 *
 * Exporting `sgemv_` itself would capture every caller in the process, the host back end among
 * them. Rewriting the program's own import slots captures the tester alone. */
#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* ELF gives addresses as integers. */
static void *at(uintptr_t address) { return (void *)address; } // NOLINT(performance-no-int-to-ptr)

static uintptr_t dynamic_entry(const struct link_map *program, int64_t tag) {
    for (const Elf64_Dyn *entry = program->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag) return entry->d_un.d_val;
    return 0;
}

static void overwrite(uintptr_t slot, void *function) {
    const uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    /* The slots of a program linked with -z now are read-only by this time. */
    if (mprotect(at(slot - slot % page), page, PROT_READ | PROT_WRITE) != 0) {
        perror("adapter: mprotect");
        _Exit(EXIT_FAILURE);
    }
    *(void **)at(slot) = function;
}

__attribute__((constructor)) static void redirect_imports(void) {
    const struct link_map *program = _r_debug.r_map;
    const char *names = at(dynamic_entry(program, DT_STRTAB));
    const Elf64_Sym *symbols = at(dynamic_entry(program, DT_SYMTAB));
    const Elf64_Rela *imports = at(dynamic_entry(program, DT_JMPREL));
    const size_t count = dynamic_entry(program, DT_PLTRELSZ) / sizeof *imports;
    void *everything = dlopen(NULL, RTLD_LAZY);

    for (size_t i = 0; i < count; i++) {
        const char *name = names + symbols[ELF64_R_SYM(imports[i].r_info)].st_name;
        char ours[128];
        if (snprintf(ours, sizeof ours, "adapter_%s", name) < 0) continue;
        void *function = dlsym(everything, ours);
        if (function) overwrite(program->l_addr + imports[i].r_offset, function);
    }
    dlclose(everything);
}
