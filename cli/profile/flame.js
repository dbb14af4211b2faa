"use strict";
const root = document.documentElement;
const [frame, statusLine, searchLink] = ["boxes", "status", "search"].map(id => document.getElementById(id));
const SLACK = 3e-6; // Positions are rounded.
const boxes = new Map(Array.from(frame.children, element => {
  const [name, figures] = element.firstChild.textContent.split("\n");
  const [x, y, width] = ["x", "y", "width"].map(key => parseFloat(element.getAttribute(key)));
  return [element, { element, name, figures, x, y, width, label: name.replace(/^[^([]*\//, "") }];
}));
const all = boxes.get(frame.firstElementChild);
const ruler = document.createElementNS("http://www.w3.org/1999/xhtml", "canvas").getContext("2d");
ruler.font = "12px " + getComputedStyle(statusLine).fontFamily;
let focused = all;
let query = "";
let resting = "";

const covers = (a, b) => a.x <= b.x + SLACK && a.x + a.width >= b.x + b.width - SLACK;

// A label that is too long loses its package first, and then its end.
function fit(label, pixels) {
  const fits = text => ruler.measureText(text).width <= pixels;
  if (pixels < 20) return "";
  if (fits(label)) return label;
  const bare = label.replace(/^[^.[]*\./, "");
  if (fits(bare)) return bare;
  const characters = Array.from(bare).slice(0, pixels / 3);
  while (characters.length > 2 && !fits(characters.join("") + "\u2026")) characters.pop();
  return characters.length > 2 ? characters.join("") + "\u2026" : "";
}

function draw() {
  const pixels = frame.width.baseVal.value;
  for (const box of boxes.values()) {
    const isOuter = box.y < focused.y;
    const isShown = isOuter ? covers(box, focused) : covers(focused, box);
    box.element.style.display = isShown ? "" : "none";
    if (!isShown) continue;
    const share = isOuter ? 1 : box.width / focused.width;
    box.element.setAttribute("x", (isOuter ? 0 : 100 * (box.x - focused.x) / focused.width) + "%");
    box.element.setAttribute("width", 100 * share + "%");
    box.element.classList.toggle("outer", isOuter);
    box.element.lastChild.textContent = fit(box.label, share * pixels - 7);
  }
}

function zoom(box) {
  focused = box;
  draw();
}

// Marks the boxes whose names hold the text. Time under several of them counts once.
function search(text) {
  query = text;
  const found = [];
  for (const box of boxes.values()) {
    const isFound = text !== "" && box !== all && box.name.toLowerCase().includes(text.toLowerCase());
    if (box.element.classList.toggle("found", isFound)) found.push(box);
  }
  let share = 0;
  let end = 0;
  for (const box of found.sort((a, b) => a.x - b.x)) {
    share += Math.max(0, box.x + box.width - Math.max(box.x, end));
    end = Math.max(end, box.x + box.width);
  }
  resting = text ? `"${text}" is in ${share.toFixed(2)}% of the total. Esc clears.`
                 : "Click a box to zoom in, and one above it to zoom out. Esc resets.";
  statusLine.textContent = resting;
}

const ask = () => search(prompt("Find functions whose names contain:", query) ?? query);
const boxAt = event => boxes.get(event.target.closest("svg"));

frame.addEventListener("click", event => zoom(boxAt(event) ?? focused));
root.addEventListener("mouseover", event => {
  const box = boxAt(event);
  statusLine.textContent = box ? `${box.name}   ${box.figures}` : resting;
});
searchLink.addEventListener("click", ask);
addEventListener("resize", draw);
addEventListener("keydown", event => {
  if (event.key === "/") {
    event.preventDefault();
    ask();
  } else if (event.key === "Escape") {
    search("");
    zoom(all);
  }
});
root.setAttribute("width", "100%");
searchLink.textContent = "Search ( / )";
search("");
draw();
