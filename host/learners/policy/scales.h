// The standardising of a network's inputs. On the device, a network learns from inputs with mean 0
// and variance 1, whatever ranges the task declared. On the host its weights are those of an
// ordinary mlp, so a change of scales does not change what it does.
#ifndef HOST_LEARNERS_POLICY_SCALES_H
#define HOST_LEARNERS_POLICY_SCALES_H

#include "host/learners/policy/glue.h"

// These turn an ordinary network's weights into those for standardised inputs, and back.
void scales_unfold(const ppo_plan *plan, const input_scale *scales, float *weights);
void scales_fold(const ppo_plan *plan, const input_scale *scales, float *weights);

// Makes `measured` the scales over all iterations, of which `earlier` gave `old`. Masks' flags
// are left unscaled.
void scales_merge(const ppo_plan *plan, const input_scale *old, uint32_t earlier,
                  input_scale *measured);
// Leaves the inputs that are masks' flags unscaled, since kernels test their sign.
void scales_spare_flags(const controller *trainee, input_scale *scales);

#endif
