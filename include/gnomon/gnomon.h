/* Gnomon answers one question: how much of a light does a point see?
 *
 *     scene x light x receivers --technique--> visibility V in [0, 1]
 *
 * Create a context, fill a scene and commit it, prepare a shadow for one light, then query that
 * shadow as often as you like. Lengths are in the scene's own unit and angles in degrees. Strides
 * are in bytes, and 0 means packed. The library keeps no pointer into the caller's memory after a
 * call returns, has no global state, and never prints, exits or aborts.
 * Every _destroy call accepts NULL. */
#ifndef GNOMON_GNOMON_H
#define GNOMON_GNOMON_H

#include <gnomon/camera.h>
#include <gnomon/context.h>
#include <gnomon/glsl.h>
#include <gnomon/hair.h>
#include <gnomon/heights.h>
#include <gnomon/light.h>
#include <gnomon/map.h>
#include <gnomon/motion.h>
#include <gnomon/options.h>
#include <gnomon/patches.h>
#include <gnomon/planar.h>
#include <gnomon/points.h>
#include <gnomon/scene.h>
#include <gnomon/shadow.h>
#include <gnomon/smoke.h>
#include <gnomon/technique.h>
#include <gnomon/trace.h>
#include <gnomon/types.h>
#include <gnomon/volume.h>
#include <gnomon/voxels.h>

#endif
