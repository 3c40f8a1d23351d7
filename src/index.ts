export { InputError, WorkError } from "./base/errors.ts";
