// SPDX-License-Identifier: Apache-2.0
// What CouchDB's query server gives a map function. Evaluates to the function that loads one.
(loadMap, libraryJson, openDocument) => {
  delete globalThis.print
  delete globalThis.printErr

  const { parse, stringify } = JSON
  let rows = []

  const root = { views: { lib: parse(libraryJson) } }
  const modules = new Map()
  const requireFrom = (folder) => (name) => {
    const steps = name.split('/')
    const path = steps[0] === '.' || steps[0] === '..' ? [...folder] : []
    for (const step of steps) {
      if (step === '..') path.pop()
      else if (step !== '.') path.push(step)
    }
    const id = path.join('/')
    if (!modules.has(id)) {
      const code = path.reduce((parent, step) => parent?.[step], root)
      if (typeof code !== 'string') throw ['error', 'invalid_require_path', id]
      // A module that is required while it loads, or after it has failed to, is an empty object.
      modules.set(id, {})
      const module = { id, exports: {} }
      let load
      try {
        load = Function('module', 'exports', 'require', code)
      } catch {
        unsupported = `the module ${id}, which is not standard JavaScript`
      }
      load.call(globalThis, module, module.exports, requireFrom(path.slice(0, -1)))
      modules.set(id, module.exports)
    }
    return modules.get(id)
  }

  Object.assign(globalThis, {
    emit(key, value) {
      rows.push([key, value])
    },
    sum(numbers) {
      let total = 0
      for (const index in numbers) total += numbers[index]
      return total
    },
    log() {},
    toJSON: stringify,
    isArray: Array.isArray,
    require: requireFrom([]),
  })

  // CouchDB takes an exception for "no rows". That is wrong where it is this engine that fails, and the server's would not.
  const SPIDERMONKEY = /\b(uneval|toSource|toLocaleFormat|quote|XML|XMLList|StopIteration|Array\.\w+|String\.\w+)(?= is not (?:defined|a function))/
  let unsupported
  const classify = (thrown) => {
    if (thrown === 'fatal_error' || thrown?.[0] === 'fatal') return 'it threw a fatal error'
    const message = thrown instanceof Error ? String(thrown.message) : ''
    if (thrown instanceof RangeError && message.includes('call stack')) return 'it recursed too deeply'
    unsupported ??= SPIDERMONKEY.exec(message)?.[1].concat(', which only SpiderMonkey has')
  }

  const map = loadMap()
  if (typeof map !== 'function') return null

  // Gives the rows as a JSON array of [key, value], or else an object that says why there can be none.
  return () => {
    let fault
    rows = []
    try {
      map(openDocument())
    } catch (thrown) {
      rows = []
      fault = classify(thrown)
    }
    fault ??= unsupported && `it uses ${unsupported}`
    if (fault) return { fault }
    try {
      return stringify(rows)
    } catch (thrown) {
      return { fault: `it emitted a value that ${thrown instanceof RangeError ? 'is too deep or too large' : 'has no JSON'}` }
    }
  }
}
