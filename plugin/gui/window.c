// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/gui/window.h"

#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <cairo-xlib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/engine/system.h"

constexpr double REFERENCE_DPI = 96;
/// Limits the frame rate in hosts that call idle() more often.
constexpr double MIN_FRAME_SECONDS = 0.025;
/// Lowers the frame rate of a large window, to limit the load on an unaccelerated X server.
constexpr double MAX_SCROLLED_PIXELS_PER_SECOND = 30e6;
constexpr double MAX_FRAME_SECONDS = 0.09;

struct GuiWindow {
    Gui *gui;
    Display *display;
    Window id, parent;
    double scale;
    int width, height;
    /// Cairo draws here and never on the window, which the host may destroy before it closes the view.
    Pixmap pixmap;
    cairo_surface_t *buffer;
    GC graphics_context;
    double drawn_at;
    bool destroyed, hidden;
};

static double get_desktop_scale(Display *display)
{
    const char *dpi = XGetDefault(display, "Xft", "dpi");
    return dpi ? (double)strtol(dpi, nullptr, 10) / REFERENCE_DPI : 1;
}

static void release_buffer(GuiWindow *window)
{
    if (!window->buffer)
        return;
    cairo_surface_destroy(window->buffer);
    XFreePixmap(window->display, window->pixmap);
}

static void resize_window(GuiWindow *window, int width, int height)
{
    if (window->buffer && width == window->width && height == window->height)
        return;
    window->width = width;
    window->height = height;
    release_buffer(window);
    Display *display = window->display;
    const int screen = DefaultScreen(display);
    window->pixmap = XCreatePixmap(display, RootWindow(display, screen), width, height, DefaultDepth(display, screen));
    window->buffer = cairo_xlib_surface_create(display, window->pixmap, DefaultVisual(display, screen), width, height);
    gui_resize(window->gui, width, height, window->scale);
}

static void create_window(GuiWindow *window)
{
    Display *display = window->display;
    const int screen = DefaultScreen(display);
    const View *view = window->gui->view;
    // It opens no larger than the screen, whatever the scale.
    const double scale = fmin(window->scale, 0.9 * fmin(DisplayWidth(display, screen) / view->width,
                                                        DisplayHeight(display, screen) / view->height));
    XSizeHints hints = {
        .flags = PSize | PBaseSize | PMinSize,
        .width = (int)(view->width * scale),
        .height = (int)(view->height * scale),
        .min_width = (int)(view->min_width * scale * 0.75),
        .min_height = (int)(view->min_height * scale * 0.75),
    };
    hints.base_width = hints.width;
    hints.base_height = hints.height;
    XSetWindowAttributes attributes = {
        .colormap = DefaultColormap(display, screen),
        .event_mask = ExposureMask | StructureNotifyMask | VisibilityChangeMask | ButtonPressMask | ButtonReleaseMask |
                      PointerMotionMask | LeaveWindowMask,
    };
    Visual *visual = DefaultVisual(display, screen);
    window->id = XCreateWindow(display, window->parent ? window->parent : RootWindow(display, screen), 0, 0,
                               hints.width, hints.height, 0, DefaultDepth(display, screen), InputOutput, visual,
                               CWColormap | CWBorderPixel | CWEventMask, &attributes);
    XSetWMNormalHints(display, window->id, &hints);
    XStoreName(display, window->id, "Voxlime");
    XMapWindow(display, window->id);
    window->graphics_context =
        XCreateGC(display, window->id, GCGraphicsExposures, &(XGCValues){.graphics_exposures = False});
    resize_window(window, hints.width, hints.height);
    // The host looks at the window through another connection as soon as it has the id.
    XSync(display, False);
}

GuiWindow *window_open(Gui *gui, uintptr_t parent, double scale)
{
    GuiWindow *window = calloc(1, sizeof *window);
    if (!window || !(window->display = XOpenDisplay(nullptr))) {
        free(window);
        return nullptr;
    }
    window->gui = gui;
    window->parent = parent;
    window->scale = fmin(fmax(scale > 0 ? scale : get_desktop_scale(window->display), 0.75), 4);
    window->drawn_at = get_monotonic_seconds();
    create_window(window);
    return window;
}

void window_close(GuiWindow *window)
{
    if (!window)
        return;
    release_buffer(window);
    XFreeGC(window->display, window->graphics_context);
    // Closing the connection destroys the window, with no error if the host has done so already.
    XCloseDisplay(window->display);
    free(window);
}

uintptr_t window_get_id(const GuiWindow *window)
{
    return window->id;
}

/// Copies TRACK from the first ancestor whose title is "TRACK: Voxlime...", as Ardour's plugin windows have.
static void read_track_name(GuiWindow *window)
{
    Display *display = window->display;
    const Atom title_property = XInternAtom(display, "_NET_WM_NAME", False);
    const char *end = nullptr;
    for (Window ancestor = window->parent; ancestor && !end;) {
        XTextProperty title = {};
        if (XGetTextProperty(display, ancestor, &title, title_property) && title.value) {
            const char *text = (const char *)title.value;
            if ((end = strstr(text, ": Voxlime")))
                (void)snprintf(window->gui->track_name, sizeof window->gui->track_name, "%.*s", (int)(end - text),
                               text);
            XFree(title.value);
        }
        Window root, *children = nullptr;
        unsigned child_count;
        if (!XQueryTree(display, ancestor, &root, &ancestor, &children, &child_count))
            return;
        XFree(children);
    }
}

static void handle_button(Gui *gui, const XButtonEvent *event)
{
    const bool pressed = event->type == ButtonPress;
    Input input = {.x = event->x, .y = event->y};
    if (event->button == Button1) {
        input.type = pressed ? INPUT_PRESS : INPUT_RELEASE;
    } else if (pressed && event->button == Button3) {
        input.type = INPUT_RESET;
    } else if (pressed && (event->button == Button4 || event->button == Button5)) {
        input.type = INPUT_SCROLL;
        input.notches = event->button == Button4 ? 1 : -1;
    }
    gui_handle_input(gui, input);
}

static void handle_event(GuiWindow *window, const XEvent *event)
{
    switch (event->type) {
    case ConfigureNotify:
        resize_window(window, event->xconfigure.width, event->xconfigure.height);
        break;
    case Expose:
        window->gui->all_damaged = true;
        break;
    case VisibilityNotify:
        window->hidden = event->xvisibility.state == VisibilityFullyObscured;
        break;
    case DestroyNotify:
        window->destroyed = true;
        break;
    case ButtonPress:
        read_track_name(window);
        [[fallthrough]];
    case ButtonRelease:
        handle_button(window->gui, &event->xbutton);
        break;
    case MotionNotify:
        gui_handle_input(window->gui, (Input){INPUT_MOVE, .x = event->xmotion.x, .y = event->xmotion.y});
        break;
    case LeaveNotify:
        if (event->xcrossing.mode == NotifyNormal)
            gui_handle_input(window->gui, (Input){.type = INPUT_LEAVE});
        break;
    default:
        break;
    }
}

static void draw_window(GuiWindow *window)
{
    const Box area = gui_draw(window->gui, window->buffer);
    if (area.width <= 0)
        return;
    cairo_surface_flush(window->buffer);
    XCopyArea(window->display, window->pixmap, window->id, window->graphics_context, (int)area.x, (int)area.y,
              (unsigned)area.width, (unsigned)area.height, (int)area.x, (int)area.y);
    XFlush(window->display);
}

bool window_update(GuiWindow *window)
{
    while (!window->destroyed && XPending(window->display)) {
        XEvent event;
        XNextEvent(window->display, &event);
        handle_event(window, &event);
    }
    const double elapsed = get_monotonic_seconds() - window->drawn_at;
    const double scroll_seconds =
        fmin((double)window->width * window->height / MAX_SCROLLED_PIXELS_PER_SECOND, MAX_FRAME_SECONDS);
    if (window->destroyed || elapsed < fmax(MIN_FRAME_SECONDS, window->gui->all_damaged ? 0 : scroll_seconds))
        return !window->destroyed;
    window->drawn_at += elapsed;
    gui_advance(window->gui, elapsed);
    if (!window->hidden)
        draw_window(window);
    return true;
}
