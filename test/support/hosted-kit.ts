/** Serves a site kit as a static host that reads `_headers` would. `textOf` gives a file under the site's folder, if there is one. */
export function hostedKit(textOf) {
  return {
    reply: (path) => {
      const block = textOf('/_headers')
        .split(/^(?=\/)/m)
        .find((lines) => lines.startsWith(`${path}\n`));
      const headers = [...(block ?? '').matchAll(/^ {2}(\S+): (.*)$/gm)].map(([, name, value]) => [
        name,
        value,
      ]);
      return {
        status: 200,
        headers: Object.fromEntries(headers),
        body: textOf(`${path}/index.html`) ?? textOf(path),
      };
    },
  };
}
