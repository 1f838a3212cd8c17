/* A context outlives a library that has used it, or made it. PLUGIN is the path of plugin.c's. */
#include <dlfcn.h>

#include "support/arrays.h"

TEST(a_context_works_after_a_library_that_used_it_is_unloaded) {
    for (int32_t plugin_creates = 0; plugin_creates < 2; plugin_creates++) {
        void *const plugin = dlopen(PLUGIN, RTLD_NOW);
        if (!plugin) fail_at(HERE, "%s", dlerror());
        blas_ctx *(*const *use)(blas_ctx *, blas_array_float *) = dlsym(plugin, "use_context");
        blas_array_float x = {0};
        blas_ctx *const ctx = (*use)(plugin_creates ? NULL : blas_create(NULL), &x);
        expect_integer(dlclose(plugin), 0);
        assert_null(dlopen(PLUGIN, RTLD_NOW | RTLD_NOLOAD));
        expect_floats(ctx, &x, 2);
        expect_working(ctx);
        expect_success(blas_check(ctx));
        blas_destroy(ctx);
    }
}
