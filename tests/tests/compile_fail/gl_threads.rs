use gpuimg_gl::Texture;

fn a_texture_goes_to_another_thread(texture: Texture) {
    std::thread::spawn(move || drop(texture));
}

fn main() {}
