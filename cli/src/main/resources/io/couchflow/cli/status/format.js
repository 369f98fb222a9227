// SPDX-License-Identifier: Apache-2.0
// Numbers and times, as people read them.

export const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 }).format;
export const short = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 }).format;
export const clock = time => new Date(time).toLocaleTimeString([], { hourCycle: 'h23' });
export const label = health => health.toLowerCase().replaceAll('_', ' ');

export function moment(time) {
  const date = new Date(time).toLocaleDateString();
  return date === new Date().toLocaleDateString() ? clock(time) : `${date} ${clock(time)}`;
}

export function duration(milliseconds) {
  const seconds = Math.max(1, Math.ceil(milliseconds / 1000));
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.floor(seconds / 60)} min` : `${Math.floor(seconds / 3600)} h`;
}
