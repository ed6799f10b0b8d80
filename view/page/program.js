// A pair of WebGL shaders, whose uniforms are set by name.

export class Program {
  constructor(gl, [vertexSource, fragmentSource]) {
    this.gl = gl;
    this.program = gl.createProgram();
    this.locations = new Map();
    let log = "";
    for (const [type, source] of [[gl.VERTEX_SHADER, vertexSource], [gl.FRAGMENT_SHADER, fragmentSource]]) {
      const shader = gl.createShader(type);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
      log += gl.getShaderInfoLog(shader);
    }
    gl.bindAttribLocation(this.program, 0, "position");
    gl.linkProgram(this.program);
    if (!gl.getProgramParameter(this.program, gl.LINK_STATUS)) throw new Error(log + gl.getProgramInfoLog(this.program));
  }

  /** Each value is a number, a vector of 3 or a matrix of 9. */
  use(uniforms) {
    const { gl } = this;
    gl.useProgram(this.program);
    for (const [name, value] of Object.entries(uniforms)) {
      if (!this.locations.has(name)) this.locations.set(name, gl.getUniformLocation(this.program, name));
      const location = this.locations.get(name);
      if (typeof value === "number") gl.uniform1f(location, value);
      else if (value.length === 3) gl.uniform3fv(location, value);
      else gl.uniformMatrix3fv(location, false, value);
    }
  }
}
