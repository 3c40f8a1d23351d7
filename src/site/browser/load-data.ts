import { DATA_CALLBACK } from "../site-data.ts";

const arrived = new Map<string, string>();
Object.assign(window, { [DATA_CALLBACK]: (path: string, json: string) => arrived.set(path, json) });

/** Loads one of the site's data files, which `mizan report` wrote together with this script. */
export function loadData<T>(path: string): Promise<T> {
  return new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = path;
    script.onload = script.onerror = () => {
      const json = arrived.get(path);
      arrived.delete(path);
      script.remove();
      if (json === undefined) reject(new Error(`Cannot load ${path}. Was the whole folder of the site copied?`));
      else resolve(JSON.parse(json));
    };
    document.head.append(script);
  });
}
