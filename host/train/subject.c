#include "host/train/subject.h"

#include "host/base/file.h"

stampede_status subject_take_stored_world(subject *self, const char *const *settings,
                                          stampede_error *error) {
    TRY(scenario_stored_config(&self->file, &self->plan.config, error));
    TRY(config_override(&self->plan.config, settings, error));
    return experiment_take(&self->plan, &self->file, error);
}

stampede_status subject_open(subject *self, const char *path, const char *config,
                             const char *const *settings, stampede_error *error) {
    const task_ports *ports = &self->plan.world.task.ports;
    if (config)
        TRY(experiment_read(&self->plan, config, settings, error));
    TRY(controller_open(&self->brain, path, config ? ports : NULL, &self->file, error));
    if (!config && !archive_find(&self->file, "scenario", "config"))
        return BAD_INPUT(error, "%s: this controller names no task. Pass a config with --config.",
                         path);
    if (!config && path_is_folder(path) && !scenario_stored_is_built_in(&self->file)) {
        // Only the folder's config knows where a user's task file is.
        const char *own = path_join(&self->brain.pool, path, "config.yaml");
        TRY(own ? experiment_read(&self->plan, own, settings, error) : NO_MEMORY(error));
    } else if (!config) {
        TRY(subject_take_stored_world(self, settings, error));
    }
    return controller_check_fit(&self->brain, ports, error);
}

void subject_close(subject *self) {
    experiment_destroy(&self->plan);
    controller_destroy(&self->brain);
    archive_destroy(&self->file);
}
