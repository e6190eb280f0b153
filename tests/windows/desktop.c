/* Xvfb keeps its screen in a file in the XWD format, which is mapped here. */
#include "windows/desktop.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LEEWAY = 2,           /* of 255 */
    XWD_COLOR_COUNT = 19, /* the header's word that has it */
    XWD_COLOR_SIZE = 12
};

static pid_t server;
static char folder[] = "/tmp/gnomon-desktop-XXXXXX";
static const volatile uint8_t *pixels; /* blue, green, red and nothing */

static void become_server(int report)
{
    char descriptor[16], screen[32];
    snprintf(descriptor, sizeof descriptor, "%d", report);
    snprintf(screen, sizeof screen, "%dx%dx24", SCREEN_WIDTH, SCREEN_HEIGHT);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    execlp("Xvfb", "Xvfb", "-displayfd", descriptor, "-screen", "0", screen, "-fbdir", folder,
           "-dpi", "96", "-nolisten", "tcp", "-noreset", "-nocursor", (char *)NULL);
    _exit(1);
}

static int map_screen(void)
{
    char path[sizeof folder + 16];
    snprintf(path, sizeof path, "%s/Xvfb_screen0", folder);
    int file = open(path, O_RDONLY);
    const uint32_t *header =
        mmap(NULL, (size_t)lseek(file, 0, SEEK_END), PROT_READ, MAP_SHARED, file, 0);
    close(file);
    if (header == MAP_FAILED)
        return -1;
    pixels = (const uint8_t *)header + ntohl(header[0]) +
             XWD_COLOR_SIZE * ntohl(header[XWD_COLOR_COUNT]);
    return 0;
}

int desktop_open(void **state)
{
    (void)state;
    int ends[2];
    if (!mkdtemp(folder) || pipe(ends) != 0 || (server = fork()) < 0)
        return -1;
    if (server == 0)
        become_server(ends[1]);
    close(ends[1]);
    FILE *report = fdopen(ends[0], "r");
    char display[16] = ":";
    bool is_ready = fgets(display + 1, sizeof display - 1, report) != NULL;
    fclose(report);
    display[strcspn(display, "\n")] = '\0';
    setenv("DISPLAY", display, 1);
    unsetenv("WAYLAND_DISPLAY");
    return is_ready ? map_screen() : -1;
}

int desktop_close(void **state)
{
    (void)state;
    kill(server, SIGTERM);
    waitpid(server, NULL, 0);
    return rmdir(folder);
}

void shell(const char *format, ...)
{
    char line[8192];
    va_list values;
    va_start(values, format);
    vsnprintf(line, sizeof line, format, values);
    va_end(values);
    if (system(line) != 0)
        fail_msg("this failed: %s", line);
}

void screen_pixel(size_t x, size_t y, uint8_t rgb[3])
{
    for (size_t k = 0; k < 3; k++)
        rgb[k] = pixels[4 * (y * SCREEN_WIDTH + x) + 2 - k];
}

bool screen_is_black(size_t x, size_t y)
{
    uint8_t rgb[3];
    screen_pixel(x, y, rgb);
    return rgb[0] + rgb[1] + rgb[2] == 0;
}

double screen_difference(const uint8_t *rgb, size_t width, size_t height, size_t left, size_t right)
{
    size_t count = 0;
    for (size_t y = 0; y < height; y++)
        for (size_t x = left; x < right; x++) {
            uint8_t shown[3];
            screen_pixel(x, y, shown);
            const uint8_t *wanted = rgb + 3 * (y * width + x);
            count += abs(shown[0] - wanted[0]) > LEEWAY || abs(shown[1] - wanted[1]) > LEEWAY ||
                     abs(shown[2] - wanted[2]) > LEEWAY;
        }
    return (double)count / (double)(height * (right - left));
}

void wait_a_moment(int *turns, const char *what)
{
    if (++*turns > 3000)
        fail_msg("waited in vain until %s", what);
    usleep(20000);
}
