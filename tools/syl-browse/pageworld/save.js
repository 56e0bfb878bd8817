// Saves a file that a tab shows.

/** Downloads the document itself, for one that has no server to ask again, such as a blob. */
export default function downloadDocument() {
  const link = document.createElementNS("http://www.w3.org/1999/xhtml", "a");
  link.setAttribute("href", location.href);
  link.setAttribute("download", "");
  link.click();
}
