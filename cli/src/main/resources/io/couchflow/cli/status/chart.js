// SPDX-License-Identifier: Apache-2.0
// One figure over time.
import { svg } from './dom.js';
import { clock, short } from './format.js';

const WIDTH = 360, HEIGHT = 84, LEFT = 34, TOP = 6, BOTTOM = 66;

function roundUp(value) {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * [1, 2, 4, 6, 8, 10].find(step => step * unit >= value);
}

// A point without a value breaks the line.
export function chart(points, field, label) {
  const first = points[0].time, last = points.at(-1).time;
  const top = roundUp(Math.max(2, ...points.map(point => point[field])));
  const x = time => LEFT + (WIDTH - LEFT) * (last === first ? 1 : (time - first) / (last - first));
  const y = value => BOTTOM - (BOTTOM - TOP) * value / top;
  const runs = [[]];
  points.forEach(point => point[field] === null ? runs.push([]) : runs.at(-1).push([x(point.time), y(point[field])]));
  return svg('svg', { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: 'img', 'aria-label': label + ' over time' },
    ...[0, top / 2, top].flatMap(value => [
      svg('line', { x1: LEFT, x2: WIDTH, y1: y(value), y2: y(value) }),
      svg('text', { x: LEFT - 6, y: y(value) + 3, 'text-anchor': 'end' }, short(value))]),
    ...runs.filter(run => run.length).flatMap(run => [
      svg('path', { class: 'area', d: `M${run[0][0]},${BOTTOM} L${run.join(' ')} V${BOTTOM}Z` }),
      svg('path', { class: 'line', d: `M${run[0]} L${run.join(' ')}` })]),
    svg('text', { x: LEFT, y: HEIGHT - 3 }, clock(first)),
    svg('text', { x: WIDTH, y: HEIGHT - 3, 'text-anchor': 'end' }, clock(last)));
}
