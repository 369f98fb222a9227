// SPDX-License-Identifier: Apache-2.0
// What scripts written for Node.js expect beside the language. Evaluates to the function that loads a script.
(() => {
  const write = printErr
  delete globalThis.print
  delete globalThis.printErr

  const show = (value) => {
    try {
      return typeof value === 'object' && !(value instanceof Error) ? JSON.stringify(value) : String(value)
    } catch {
      return Object.prototype.toString.call(value)
    }
  }
  // A document's text must not steer the terminal.
  const log = (...values) => write(values.map(show).join(' ').replace(/[\0-\x08\x0b-\x1f\x7f-\x9f]/g, '?'))
  globalThis.console = { log, info: log, warn: log, error: log, debug: log, dir: log }

  globalThis.global = globalThis
  globalThis.require = () => {
    throw new Error('require is not available. Bundle the modules into one file')
  }

  const clone = (value) => {
    if (value === null || typeof value !== 'object') return value
    if (value instanceof Date) return new Date(value)
    if (value instanceof Set) return new Set(clone([...value]))
    if (value instanceof Map) return new Map(clone([...value]))
    return Array.isArray(value) ? value.map(clone) : Object.fromEntries(Object.entries(value).map(([k, v]) => [k, clone(v)]))
  }
  globalThis.structuredClone = clone

  return (wrapper) => {
    const module = { exports: {} }
    const value = wrapper.call(module.exports, module, module.exports)
    return [module.exports, module.exports?.default, value].find((found) => typeof found === 'function')
  }
})()
