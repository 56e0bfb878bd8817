// GNOME Shell's objects come from introspection, and have no declarations here.
type Gi = any;
declare const global: Gi;
declare const imports: Gi;
declare module "gi://*";
declare module "resource://*";
