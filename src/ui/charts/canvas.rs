//! A canvas that follows its CSS size and the pixel ratio, and the plotters back end that draws on it.

use crate::chart::{LINE_HEIGHT, Pen, Theme};
use crate::ui::state::State;
use leptos::prelude::*;
use plotters::prelude::IntoDrawingArea;
use plotters_backend::text_anchor::HPos;
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend, DrawingErrorKind, FontStyle,
};
use std::convert::Infallible;
use wasm_bindgen::prelude::*;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ResizeObserver};

#[derive(Clone, Copy)]
pub struct Canvas {
    pub node: NodeRef<leptos::html::Canvas>,
    /// In CSS pixels.
    pub size: RwSignal<(f64, f64)>,
    theme: RwSignal<Theme>,
}

impl Canvas {
    pub fn new(state: State) -> Canvas {
        let canvas = Canvas { node: NodeRef::new(), size: RwSignal::new((0.0, 0.0)), theme: state.theme };
        let measure = move || {
            if let Some(bounds) = canvas.node.try_get_untracked().flatten().map(|node| node.get_bounding_client_rect())
            {
                canvas.size.set((bounds.width(), bounds.height()));
            }
        };
        let callback = Closure::<dyn Fn()>::new(measure).into_js_value();
        let observer = StoredValue::new_local(ResizeObserver::new(callback.unchecked_ref()).ok());
        Effect::new(move |_| {
            canvas.node.get().zip(observer.get_value()).map(|(node, observer)| observer.observe(&node))
        });
        // A move to a screen of another pixel ratio resizes the window, but no element.
        let resized = window_event_listener(leptos::ev::resize, move |_| measure());
        on_cleanup(move || {
            resized.remove();
            observer.try_get_value().flatten().inspect(|observer| observer.disconnect());
        });
        canvas
    }

    pub fn element(self, class: &'static str, label: &'static str) -> AnyView {
        view! { <canvas class=class node_ref=self.node role="img" aria-label=label></canvas> }.into_any()
    }

    /// Draws now, and again whenever a signal that `draw` reads changes.
    pub fn paint(self, draw: impl Fn(Pen) + 'static) {
        Effect::new(move |_| {
            let size = Some(self.size.get()).filter(|size| size.0 > 0.0)?;
            paint_on(&self.node.get()?, size, window().device_pixel_ratio(), self.theme.get(), &draw)
        });
    }
}

pub fn paint_on(
    canvas: &HtmlCanvasElement,
    size: (f64, f64),
    ratio: f64,
    theme: Theme,
    draw: &dyn Fn(Pen),
) -> Option<()> {
    let size = ((size.0 * ratio).round() as u32, (size.1 * ratio).round() as u32);
    if (canvas.width(), canvas.height()) != size {
        canvas.set_width(size.0);
        canvas.set_height(size.1);
    }
    let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
    context.clear_rect(0.0, 0.0, size.0.into(), size.1.into());
    context.set_text_baseline("middle");
    let backend = Backend { context, size, fill: None, font: None };
    draw(Pen::new(&backend.into_drawing_area(), ratio, theme));
    Some(())
}

/// Unlike plotters-canvas it takes a list of fonts, and sets colour and font only when they change.
struct Backend {
    context: CanvasRenderingContext2d,
    size: (u32, u32),
    fill: Option<((u8, u8, u8), f64)>,
    font: Option<(bool, f64)>,
}

type Drawn = Result<(), DrawingErrorKind<Infallible>>;

fn css(BackendColor { rgb: (red, green, blue), alpha }: BackendColor) -> String {
    format!("#{:08x}", u32::from_be_bytes([red, green, blue, (alpha * 255.0) as u8]))
}

impl Backend {
    fn fill_with(&mut self, colour: BackendColor) {
        if self.fill.replace((colour.rgb, colour.alpha)) != self.fill {
            self.context.set_fill_style_str(&css(colour));
        }
    }

    fn trace(&self, points: impl IntoIterator<Item = BackendCoord>) {
        self.context.begin_path();
        points.into_iter().for_each(|(x, y)| self.context.line_to(x.into(), y.into()));
    }

    fn finish(&mut self, style: &impl BackendStyle, fill: bool) -> Drawn {
        if fill {
            self.fill_with(style.color());
            self.context.fill();
        } else {
            self.context.set_stroke_style_str(&css(style.color()));
            self.context.set_line_width(style.stroke_width().into());
            self.context.set_line_join("round");
            self.context.stroke();
        }
        Ok(())
    }
}

impl DrawingBackend for Backend {
    type ErrorType = Infallible;

    fn get_size(&self) -> (u32, u32) {
        self.size
    }

    fn ensure_prepared(&mut self) -> Drawn {
        Ok(())
    }

    fn present(&mut self) -> Drawn {
        Ok(())
    }

    fn draw_pixel(&mut self, (x, y): BackendCoord, colour: BackendColor) -> Drawn {
        self.draw_rect((x, y), (x + 1, y + 1), &colour, true)
    }

    fn draw_rect<S: BackendStyle>(&mut self, from: BackendCoord, to: BackendCoord, style: &S, fill: bool) -> Drawn {
        if !fill {
            return self.draw_path([from, (to.0, from.1), to, (from.0, to.1), from], style);
        }
        self.fill_with(style.color());
        self.context.fill_rect(from.0.into(), from.1.into(), (to.0 - from.0).into(), (to.1 - from.1).into());
        Ok(())
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(&mut self, path: I, style: &S) -> Drawn {
        self.trace(path);
        self.finish(style, false)
    }

    fn fill_polygon<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(&mut self, corners: I, style: &S) -> Drawn {
        self.trace(corners);
        self.finish(style, true)
    }

    fn draw_circle<S: BackendStyle>(&mut self, (x, y): BackendCoord, radius: u32, style: &S, fill: bool) -> Drawn {
        self.context.begin_path();
        _ = self.context.arc(x.into(), y.into(), radius.into(), 0.0, std::f64::consts::TAU);
        self.finish(style, fill)
    }

    fn draw_text<S: BackendTextStyle>(&mut self, text: &str, style: &S, (x, y): BackendCoord) -> Drawn {
        let (is_bold, size) = (matches!(style.style(), FontStyle::Bold), style.size() / LINE_HEIGHT);
        if self.font.replace((is_bold, size)) != self.font {
            self.context.set_font(&format!(
                "{} {size:.2}px {}",
                if is_bold { 600 } else { 400 },
                style.family().as_str()
            ));
        }
        self.context.set_text_align(match style.anchor().h_pos {
            HPos::Left => "left",
            HPos::Center => "center",
            HPos::Right => "right",
        });
        self.fill_with(style.color());
        _ = self.context.fill_text(text, x.into(), f64::from(y) + size * 0.05);
        Ok(())
    }
}
