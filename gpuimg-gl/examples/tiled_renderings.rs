//! Draws 100 renderings as the tiles of one texture, and finds the average colour of each: on the GPU with one small
//! readback, and on the CPU from a download of the whole texture.

use std::error::Error;
use std::time::Instant;

use gpuimg_gl::{Context, Framebuffer, InternalFormat, Reducer, Texture, Tiles, gl};

/// The tiles along each side, and the size of one.
const GRID: usize = 10;
const WIDTH: usize = 384;
const HEIGHT: usize = 216;

fn main() -> Result<(), Box<dyn Error>> {
    let context = Context::headless_any()?;
    context.make_current()?;
    let texture = Texture::new(&context, InternalFormat::RGBA8, GRID * WIDTH, GRID * HEIGHT)?;
    render(&Framebuffer::with_texture(&texture)?)?;

    let mut reducer = Reducer::new(&context)?;
    let tiles = Tiles::Grid(GRID, GRID);
    // The first call compiles a shader, and waits for the rendering.
    reducer.tile_means(&texture, tiles)?;
    let start = Instant::now();
    let on_gpu = reducer.tile_means(&texture, tiles)?.values;
    let gpu_time = start.elapsed();

    let start = Instant::now();
    let on_cpu = cpu_means(&texture.download()?);
    let cpu_time = start.elapsed();

    println!("{}\ntile  {:32}  CPU", context.info(), "GPU");
    for tile in (0..GRID * GRID).step_by(GRID + 1) {
        println!("{tile:4}  {:.4?}  {:.4?}", on_gpu[tile], on_cpu[tile]);
    }
    let pairs = on_gpu.as_flattened().iter().zip(on_cpu.as_flattened());
    let difference = pairs.map(|(gpu, cpu)| (gpu - cpu).abs()).fold(0.0, f64::max);
    println!("GPU {gpu_time:.1?}, CPU {cpu_time:.1?}; the largest difference is {difference}");
    assert!(difference < 1e-6 && on_cpu.iter().all(|mean| mean[3] > 0.0));
    Ok(())
}

fn render(framebuffer: &Framebuffer) -> gpuimg_gl::Result<()> {
    let stages = [
        (gl::VERTEX_SHADER, include_str!("tiled_renderings.vert")),
        (gl::FRAGMENT_SHADER, include_str!("tiled_renderings.frag")),
    ];
    // SAFETY: the context is current, each text goes with its length, and the shaders read no array.
    framebuffer.context().enter(|gl| unsafe {
        let (program, mut no_vertices) = (gl.CreateProgram(), 0);
        for (stage, text) in stages {
            let shader = gl.CreateShader(stage);
            gl.ShaderSource(shader, 1, &text.as_ptr().cast(), &(text.len() as i32));
            gl.CompileShader(shader);
            gl.AttachShader(program, shader);
        }
        gl.LinkProgram(program);
        gl.UseProgram(program);
        gl.GenVertexArrays(1, &mut no_vertices);
        gl.BindVertexArray(no_vertices);
        gl.BindFramebuffer(gl::DRAW_FRAMEBUFFER, framebuffer.name());
        for tile in 0..GRID * GRID {
            gl.Viewport(
                (tile % GRID * WIDTH) as i32,
                (tile / GRID * HEIGHT) as i32,
                WIDTH as i32,
                HEIGHT as i32,
            );
            gl.Uniform1f(
                gl.GetUniformLocation(program, c"progress".as_ptr()),
                tile as f32 / (GRID * GRID) as f32,
            );
            gl.DrawArrays(gl::TRIANGLES, 0, 3);
        }
        Ok(())
    })
}

fn cpu_means(pixels: &[[u8; 4]]) -> Vec<[f64; 4]> {
    let mut sums = vec![[0u32; 4]; GRID * GRID];
    for (index, run) in pixels.chunks(WIDTH).enumerate() {
        let sum = &mut sums[index / (GRID * HEIGHT) * GRID + index % GRID];
        for pixel in run {
            *sum = std::array::from_fn(|channel| sum[channel] + u32::from(pixel[channel]));
        }
    }
    sums.iter().map(|sum| sum.map(|sum| f64::from(sum) / (255 * WIDTH * HEIGHT) as f64)).collect()
}
