#include "registry/tools.h"

fr_result fr_check_outside_tools(const fr_registry *registry) {
    return registry->env.in_tool
               ? fr_raise(FR_ERROR_STATE,
                          "not allowed in a tool's callback; call it once that has returned, or "
                          "call fr_registry_recover if an exception or a jump ended that")
               : FR_OK;
}

/* What the caller had. It may be a tool itself. */
typedef struct before_tool {
    fr_failure error;
    bool in_tool;
} before_tool;

static void enter_tool(fr_registry *registry, before_tool *before) {
    before->error.result = fr_last_error();
    memcpy(before->error.message, fr_last_error_message(), strlen(fr_last_error_message()) + 1);
    before->in_tool = registry->env.in_tool;
    registry->env.in_tool = true;
}

static void leave_tool(fr_registry *registry, const before_tool *before) {
    registry->env.in_tool = before->in_tool;
    if (fr_last_error() != FR_OK) {
        fr_set_error(before->error.result, "%s", before->error.message);
    }
}

void fr_tools_before_frame(fr_registry *registry, float *dt) {
    if (registry->env.in_tool || registry->step_listener != NULL ||
        (registry->env.outside.where & FR_IN_OWN_LOOP) != 0) {
        return;
    }
    before_tool before;
    enter_tool(registry, &before);
    for (size_t i = 0; i < registry->tools.count; i++) {
        const fr_tool_desc tool = registry->tools.items[i];
        if (tool.before_frame != NULL) {
            tool.before_frame(registry, tool.context, dt);
        }
    }
    leave_tool(registry, &before);
}

void fr_tools_after_unregister(fr_registry *registry, fr_type type) {
    before_tool before;
    enter_tool(registry, &before);
    for (size_t i = 0; i < registry->tools.count; i++) {
        const fr_tool_desc tool = registry->tools.items[i];
        if (tool.on_unregister != NULL) {
            tool.on_unregister(registry, tool.context, type);
        }
    }
    leave_tool(registry, &before);
}

void fr_tools_remove(fr_registry *registry, size_t index) {
    const fr_tool_desc tool = registry->tools.items[index];
    FR_ERASE(&registry->tools, index);
    fr_text_release(&registry->env.memory, (char *)tool.name);
    if (tool.on_detach != NULL) {
        before_tool before;
        enter_tool(registry, &before);
        tool.on_detach(registry, tool.context);
        leave_tool(registry, &before);
    }
}

void fr_tools_end(fr_registry *registry) {
    while (registry->tools.count > 0) {
        fr_tools_remove(registry, registry->tools.count - 1);
    }
    FR_RELEASE_ARRAY(&registry->env.memory, &registry->tools);
}
