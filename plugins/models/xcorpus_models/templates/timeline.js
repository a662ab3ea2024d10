"use strict";
const STEPS = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 36000]; // seconds between ticks
const TICK_PIXELS = 90;
const CLOSEST = 5; // seconds in view at the deepest zoom
const overview = document.getElementById("overview");
const sections = [...document.querySelectorAll("section")];
const timelines = new Map();
let lastPlayed = null;

function clock(seconds) {
  const [hours, minutes, rest] = [seconds / 3600, seconds / 60 % 60, seconds % 60].map(Math.floor);
  const padded = number => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(rest)}`;
}

function element(tag, text) {
  return Object.assign(document.createElement(tag), {textContent: text});
}

/** Makes a group of buttons one stop for Tab, within which the arrow keys move. */
function rove(group, back, forward) {
  const buttons = [...group.querySelectorAll("button")];
  let at = 0;
  buttons.forEach((button, place) => button.tabIndex = place ? -1 : 0);
  group.addEventListener("focusin", ({target}) => {
    if (!buttons.includes(target)) return;
    buttons[at].tabIndex = -1;
    at = buttons.indexOf(target);
    target.tabIndex = 0;
  });
  group.addEventListener("keydown", event => {
    const to = {[back]: at - 1, [forward]: at + 1, Home: 0, End: buttons.length - 1}[event.key];
    if (to === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    buttons[to]?.focus();
  });
}

/** Tries each place where the audio may be, and then asks for the file. */
class Player {
  constructor(section, seconds) {
    this.audio = section.querySelector("audio");
    this.missing = section.querySelector(".missing");
    this.status = this.missing.querySelector("[role=status]");
    this.places = [...this.missing.querySelectorAll("li")].map(place => place.dataset.address);
    this.wanted = null;
    this.isOriginal = this.places.length > 0;
    this.audio.addEventListener("error", () => this.tryNext());
    this.audio.addEventListener("loadedmetadata", () => this.loaded(seconds));
    this.audio.addEventListener("play", () => {
      if (lastPlayed !== this) lastPlayed?.pause();
      lastPlayed = this;
    });
    this.missing.querySelector("input").addEventListener("change", ({target}) => {
      if (!target.files.length) return;
      URL.revokeObjectURL(this.audio.src);
      this.isOriginal = false;
      this.audio.preload = "metadata";
      this.audio.src = URL.createObjectURL(target.files[0]);
    });
    this.places.shift(); // which the element already has
    if (this.audio.error || !this.isOriginal) this.tryNext();
  }

  tryNext() {
    this.isOriginal = false;
    if (this.places.length) {
      this.audio.preload = "metadata";
      this.audio.src = this.places.shift();
      return;
    }
    this.audio.hidden = true;
    this.missing.hidden = false;
    if (this.audio.src.startsWith("blob:")) this.status.textContent = "This browser cannot play that file.";
  }

  loaded(seconds) {
    const {duration} = this.audio;
    const differs = !this.isOriginal && isFinite(duration) && Math.abs(duration - seconds) > 1 + seconds / 100;
    this.audio.hidden = false;
    this.missing.hidden = !differs;
    this.missing.firstElementChild.hidden = true;
    this.status.textContent = differs
      ? `This audio lasts ${clock(duration)} and the timeline ${clock(seconds)}, so it may be another recording.` : "";
    if (this.wanted) this.seek(...this.wanted);
  }

  /** A wish made before the audio is found is kept until it is. */
  seek(time, plays) {
    this.wanted = this.audio.readyState ? null : [time, plays];
    this.audio.currentTime = time;
    if (plays) this.play();
  }

  play() {
    this.audio.play().catch(() => {}); // the error event says why
  }

  pause() {
    if (this.wanted) this.wanted[1] = false;
    this.audio.pause();
  }
}

/** One recording's lanes, axis and table. A bar's or row's `value` is its turn's number. */
class Timeline {
  constructor(section) {
    for (const part of ["view", "track", "axis", "words", "zoom"]) this[part] = section.querySelector(`.${part}`);
    this.seconds = Number(section.dataset.seconds);
    this.player = new Player(section, this.seconds);
    this.factor = 1;
    this.from = 0;
    this.deepest = Math.max(1, this.seconds / CLOSEST);
    this.turns = [];
    const table = section.querySelector(".turns tbody"), rows = [...table.rows];
    this.playheads = [...section.querySelectorAll(".lane")].map(lane => {
      const turns = [...lane.children].map(bar => this.addTurn(bar, rows[bar.value]));
      rove(lane, "ArrowLeft", "ArrowRight");
      lane.addEventListener("click", event => this.clickLane(event, turns));
      return lane.appendChild(Object.assign(element("span", ""), {className: "playhead", hidden: true}));
    });
    rove(table, "ArrowUp", "ArrowDown");
    table.addEventListener("click", ({target}) => target.value && this.play(this.turns[target.value]));
    section.addEventListener("focusin", ({target}) => this.show(this.turnOf(target)));
    this.player.audio.addEventListener("timeupdate", () => this.follow(this.player.audio.currentTime));
    this.wireZoom(section);
  }

  addTurn(bar, row) {
    const [start, end] = ["--s", "--e"].map(name => Number(bar.style.getPropertyValue(name)));
    const [from, to, speaker, emotion, text] = [...row.cells].map(cell => cell.textContent.trim());
    const label = `${from}–${to} ${speaker && `${speaker}: `}${emotion}`;
    bar.title = text ? `${label} ${text}` : label;
    bar.setAttribute("aria-label", bar.title);
    return this.turns[bar.value] = {start, end, bar, row, label, text};
  }

  turnOf(target) {
    return target.matches("button[value]") ? this.turns[target.value] : undefined;
  }

  /** A bar may be thinner than a finger, so a tap beside it goes to the nearest. */
  clickLane(event, turns) {
    const time = this.timeAt(event.clientX);
    const distance = turn => Math.max(turn.start - time, time - turn.end);
    const turn = this.turnOf(event.target) ?? turns.reduce((a, b) => distance(b) < distance(a) ? b : a);
    turn.bar.focus({preventScroll: true});
    this.play(turn);
  }

  play(turn) {
    this.show(this.heard = turn);
    this.player.seek(turn.start, true);
  }

  show(turn) {
    if (!turn) return;
    for (const part of ["bar", "row"]) {
      this.shown?.[part].removeAttribute("aria-current");
      turn[part].setAttribute("aria-current", "true");
    }
    this.shown = turn;
    this.words.replaceChildren(element("b", turn.label), " ", element("bdi", turn.text ?? ""));
  }

  /** Moves the playhead and the words, and the view too unless the reader has scrolled away. */
  follow(time) {
    if (this.inView(this.time) && !this.inView(time)) this.place(time, 0.1);
    this.time = time;
    for (const playhead of this.playheads) {
      playhead.hidden = false;
      playhead.style.left = `${100 * time / this.seconds}%`;
    }
    const holds = turn => turn && turn.start - 0.05 <= time && time < turn.end;
    if (!holds(this.heard)) this.show(this.heard = this.turns.findLast(holds));
  }

  goTo(start, end, plays) {
    this.zoomTo(this.seconds / (1.5 * (end - start)), (start + end) / 2, 0.5);
    const turn = this.turns.find(turn => turn.start >= start - 0.05);
    turn?.bar.focus();
    this.heard = turn;
    this.player.seek(start, plays);
  }

  wireZoom(section) {
    this.zoom.hidden = this.deepest === 1;
    const zoomBy = times => {
      const {from, span} = this.visible();
      const time = this.inView(this.shown?.start) ? this.shown.start : from + span / 2;
      this.zoomTo(this.factor * times, time, 0.5);
    };
    this.zoom.addEventListener("click", ({target}) => target.dataset.times && zoomBy(target.dataset.times));
    section.addEventListener("keydown", event => {
      const times = {"+": 2, "=": 2, "-": 0.5, "0": 0}[event.key];
      if (times !== undefined && !event.ctrlKey && !event.metaKey) zoomBy(times);
    });
    this.view.addEventListener("wheel", event => {
      if (!event.ctrlKey) return; // which a pinch on a touchpad also sets
      event.preventDefault();
      const time = this.timeAt(event.clientX), {from, span} = this.visible();
      this.zoomTo(this.factor * 2 ** (-event.deltaY / 100), time, (time - from) / span);
    }, {passive: false});
    this.view.addEventListener("scroll", () => {
      if (this.view.clientWidth === this.width) this.from = this.visible().from;
      this.drawAxis();
    });
    new ResizeObserver(() => this.resize()).observe(this.view);
  }

  /** Keeps the same times in view when a phone is turned, or the recording is opened again. */
  resize() {
    this.width = this.view.clientWidth;
    this.place(this.from, 0);
    this.drawAxis();
  }

  zoomTo(factor, time, share) {
    this.factor = Math.min(Math.max(factor, 1), this.deepest);
    this.track.style.width = `${100 * this.factor}%`;
    for (const button of this.zoom.children) {
      button.setAttribute("aria-disabled", this.factor === (button.dataset.times > 1 ? this.deepest : 1));
    }
    this.place(time, share);
    this.drawAxis();
  }

  /** Scrolls so that a time lies this share of the way across the view. */
  place(time, share) {
    this.from = time - share * this.seconds / this.factor;
    this.view.scrollLeft = this.view.clientWidth * this.factor * this.from / this.seconds;
  }

  visible() {
    const span = this.seconds / this.factor;
    return {from: span * this.view.scrollLeft / (this.view.clientWidth || 1), span};
  }

  inView(time) {
    const {from, span} = this.visible();
    return from <= time && time <= from + span;
  }

  timeAt(x) {
    const {left, width} = this.track.getBoundingClientRect();
    return this.seconds * (x - left) / width;
  }

  drawAxis({from, span} = this.visible(), width = this.view.clientWidth) {
    const step = STEPS.find(step => width * step / span >= TICK_PIXELS) ?? STEPS.at(-1);
    const last = Math.min(from + span, this.seconds - span * TICK_PIXELS / 2 / width), ticks = [];
    for (let time = step * Math.floor(from / step); time <= last; time += step) {
      ticks.push(element("span", clock(time)));
      ticks.at(-1).style.left = `${100 * time / this.seconds}%`;
    }
    this.axis.replaceChildren(...ticks);
  }
}

/** Among many recordings, each waits as the text of a <noscript> until it is opened. */
function open(section) {
  const waiting = section.querySelector("noscript");
  if (waiting) section.innerHTML = waiting.textContent;
  if (!timelines.has(section) && section.querySelector(".view")) timelines.set(section, new Timeline(section));
}

/** Shows what the address names: the overview, `#all`, `#r3`, or a moment such as `#r3:60-120`. */
function route(plays) {
  const [, id, start, end] = location.hash.match(/^#(r\d+)(?::([\d.]+)-([\d.]+))?$/) ?? [];
  const chosen = overview ? document.getElementById(id) : sections[0];
  const all = location.hash === "#all", left = sections.find(section => !section.hidden);
  document.body.classList.toggle("all", all);
  for (const section of sections) {
    section.hidden = !all && section !== chosen;
    if (section.hidden) timelines.get(section)?.player.pause();
    else open(section);
  }
  if (overview) navigate(chosen, all, left);
  const timeline = timelines.get(chosen);
  if (timeline) timeline.player.audio.preload = "metadata";
  if (start) timeline?.goTo(Number(start), Number(end), plays);
}

/** Steps through the recordings in the overview's order, and keeps the reader's place in it. */
function navigate(chosen, all, left) {
  const links = [...overview.querySelectorAll("tbody th a")];
  const placeOf = section => links.findIndex(link => link.hash === `#${section?.id}`);
  overview.hidden = all || Boolean(chosen);
  document.querySelector("nav").hidden = !overview.hidden;
  for (const [name, step] of [["prev", -1], ["next", 1]]) {
    const link = chosen && links[placeOf(chosen) + step];
    Object.assign(document.querySelector(`[rel=${name}]`), {hidden: !link, href: link?.hash ?? "#"});
  }
  if (overview.hidden) {
    scrollTo(0, 0);
    (chosen ?? document).querySelector("h1, h2").focus({preventScroll: true});
  } else {
    links[placeOf(left)]?.focus();
  }
}

/** Numbers start with the greatest, and recordings without a value stay last. */
function sortBy(heading) {
  const column = heading.cellIndex, body = overview.querySelector("tbody");
  const before = heading.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : column > 0;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const compare = column ? (a, b) => a - b : new Intl.Collator(undefined, {numeric: true}).compare;
  const keyed = [...body.rows].map(row => ({row, key: row.cells[column]?.dataset.key}));
  keyed.sort((a, b) => a.key && b.key ? compare(a.key, b.key) * (descending ? -1 : 1) : !a.key - !b.key);
  body.replaceChildren(...keyed.map(({row}) => row));
}

/** Space pauses wherever the focus is. In silence it plays on, or works the focused control. */
function pressSpace(event) {
  if (event.key !== " " || event.target.matches("audio") || !lastPlayed) return;
  const timeline = timelines.get(event.target.closest("section")), turn = timeline?.turnOf(event.target);
  const {paused, ended} = lastPlayed.audio;
  const atPlayer = turn && timeline.player === lastPlayed && !ended && [timeline.heard, timeline.pausedAt].includes(turn);
  const resumes = atPlayer || !event.target.matches("button, input, summary");
  if (paused && (!resumes || !lastPlayed.audio.offsetParent)) return;
  event.preventDefault();
  if (event.repeat) return;
  if (timeline) timeline.pausedAt = turn;
  if (paused) lastPlayed.play();
  else lastPlayed.pause();
}

overview?.querySelector("thead").addEventListener("click", ({target}) => {
  if (target.closest("th")) sortBy(target.closest("th"));
});
document.addEventListener("keydown", pressSpace);
document.addEventListener("click", event => {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const section = link.closest("section"), [, moment] = link.hash.split(":");
  if (section && location.hash === "#all") return timelines.get(section).goTo(...moment.split("-").map(Number), true);
  if (link.hash !== location.hash) history.pushState(null, "", link.href);
  route(true);
});
addEventListener("popstate", () => route(false));
addEventListener("beforeprint", () => {
  const paperPixels = 680;
  for (const timeline of timelines.values()) timeline.drawAxis({from: 0, span: timeline.seconds}, paperPixels);
});
addEventListener("afterprint", () => timelines.forEach(timeline => timeline.resize()));
for (const section of sections) section.hidden = true;
route(false);
