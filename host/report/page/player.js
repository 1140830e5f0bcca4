// A replay's moment in time, and the controls that move it.
import {html} from "./elements.js";
import {clamp, showNumber, unpack} from "./numbers.js";

const TICKS_A_SECOND = 30;   // where the task does not say
const LONGEST_SECONDS = 40;  // a longer episode starts faster than life

// A task whose tick varies between episodes plots it as tick_s.
function tickSecondsOf(replay, world) {
  const plot = replay.plots.find(({group, name}) => group === "task" && name === "tick_s");
  const plotted = plot ? unpack(plot.lines[0].values)[0] : 0;
  return plotted > 0 ? plotted : world.tick_seconds;
}

function showSeconds(seconds, most) {
  if (most < 600) return seconds.toFixed(most < 10 ? 2 : 1);
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

export class Player {
  // `rested` is told the tick whenever the user leaves it somewhere.
  constructor(replay, world, rested) {
    Object.assign(this, {replay, rested, tick: 0, position: 0, playing: false, followers: []});
    this.tickSeconds = tickSecondsOf(replay, world);
    this.ticksASecond = this.tickSeconds > 0 ? 1 / this.tickSeconds : TICKS_A_SECOND;
    const seconds = replay.ticks / this.ticksASecond;
    this.speed =
      seconds < 2 ? 0.25 : 2 ** Math.max(Math.ceil(Math.log2(seconds / LONGEST_SECONDS)), 0);
  }

  tickOf(frame) {
    return Math.min(frame * this.replay.stride, this.replay.ticks);
  }

  // `show` is called now and after every move, with the frame.
  follow(show) {
    this.followers.push(show);
    show(Math.floor(this.position));
  }

  seek(tick) {
    const {ticks, stride, frames} = this.replay;
    this.tick = clamp(tick, 0, ticks);
    const frame = Math.min(Math.floor(this.tick / stride), frames - 2);
    this.position =
      frame + (this.tick - this.tickOf(frame)) / (this.tickOf(frame + 1) - this.tickOf(frame));
    this.followers.forEach((show) => show(Math.floor(this.position)));
  }

  stop() {
    cancelAnimationFrame(this.request);
    this.playing = false;
  }

  // Pauses on a frame.
  rest(frame) {
    this.stop();
    this.seek(this.tickOf(frame));
    this.rested(this.tick);
  }

  toggle() {
    if (this.playing) return this.rest(Math.round(this.position));
    this.playing = true;
    let last = null;
    const advance = (now) => {
      const seconds = last === null ? 0 : Math.min(now - last, 250) / 1000;
      const tick = this.tick + seconds * this.speed * this.ticksASecond;
      last = now;
      this.playing = tick < this.replay.ticks;
      if (this.playing) this.request = requestAnimationFrame(advance);
      this.seek(tick);
    };
    this.request = requestAnimationFrame(advance);
    return this.seek(this.tick < this.replay.ticks ? this.tick : 0);
  }

  // Lets a drag across the element move through the episode, and gives it a cursor.
  scrubWith(element) {
    const cursor = element.appendChild(html("div", {class: "cursor"}));
    this.follow(() => {
      cursor.style.left = `${100 * this.tick / this.replay.ticks}%`;
    });
    element.onpointerdown = element.onpointermove = (event) => {
      if (event.buttons !== 1) return;
      const {left, width} = element.getBoundingClientRect();
      element.setPointerCapture(event.pointerId);
      this.rest(
        Math.round((event.clientX - left) / width * this.replay.ticks / this.replay.stride));
    };
    return element;
  }

  // Space plays and pauses, and the arrows step, unless a control has its own use for the key.
  press(event) {
    const {key, target, shiftKey} = event;
    const steps = {ArrowLeft: -1, ArrowRight: 1}[key];
    if (event.ctrlKey || event.metaKey || event.altKey || target.matches("select")) return;
    if (key === " " && !target.matches("button, summary, [type=checkbox]"))
      this.toggle();
    else if (steps && !target.matches("[type=radio]"))
      this.rest(Math.round(this.position) + steps * (shiftKey ? 10 : 1));
    else
      return;
    event.preventDefault();
  }

  clockText(frame) {
    const [tick, ticks] = [this.tickOf(frame), this.replay.ticks];
    if (!(this.tickSeconds > 0)) return `tick ${showNumber(tick)} of ${showNumber(ticks)}`;
    const most = ticks * this.tickSeconds;
    const times = `${showSeconds(this.tick * this.tickSeconds, most)} / ${showSeconds(most, most)}`;
    return `${times} ${most < 600 ? "s" : "min"} · tick ${showNumber(tick)}`;
  }

  controls() {
    const button =
      html("button", {class: "play", type: "button", title: "Space", click: () => this.toggle()});
    const slider = html("input", {
      type: "range",
      min: 0,
      max: this.replay.frames - 1,
      "aria-label": "Moment",
      input: () => this.rest(Number(slider.value)),
    });
    const clock = html("span", {class: "clock"});
    const speeds =
      Array.from({length: 7 + Math.max(Math.log2(this.speed), 0)}, (_, i) => 2 ** (i - 3));
    const speed = html("select", {
      "aria-label": "Speed",
      change: () => {
        this.speed = Number(speed.value);
      }
    },
      speeds.map((value) => html("option", {value, selected: value === this.speed},
                   value < 1 ? `1/${1 / value}×` : `${value}×`)));
    this.follow((frame) => {
      const word = this.playing ? "Pause" : "Play";
      if (button.textContent !== word) button.textContent = word;
      slider.value = frame;
      clock.textContent = this.clockText(frame);
      slider.setAttribute("aria-valuetext", clock.textContent);
    });
    return [button, html("div", {class: "scrub"}, slider), clock, speed];
  }
}
