/* libgnomon-tools (pkg-config gnomon-tools): files in, jobs on top of the shadow call, files out.
 * It follows the core library's rules: no global state, and no printing, exiting or aborting. */
#ifndef GNOMON_TOOLS_H
#define GNOMON_TOOLS_H

#include <gnomon/advise.h>
#include <gnomon/animation.h>
#include <gnomon/bake.h>
#include <gnomon/compare.h>
#include <gnomon/drawing.h>
#include <gnomon/film.h>
#include <gnomon/geo.h>
#include <gnomon/glb.h>
#include <gnomon/gnomon.h>
#include <gnomon/image.h>
#include <gnomon/irradiance.h>
#include <gnomon/lighting.h>
#include <gnomon/model.h>
#include <gnomon/render.h>
#include <gnomon/site.h>
#include <gnomon/solar.h>
#include <gnomon/stage.h>
#include <gnomon/study.h>
#include <gnomon/sun.h>
#include <gnomon/table.h>

#endif
