/** The longest side that models look at; a larger picture only costs upload time. */
const LONGEST_SIDE = 1568
const SMALL_BYTES = 1 << 20

/** Scales a size down to fit the longest side. */
export function fit(width: number, height: number): { width: number; height: number } {
  const scale = Math.min(1, LONGEST_SIDE / Math.max(width, height))
  return { width: Math.max(1, Math.round(width * scale)), height: Math.max(1, Math.round(height * scale)) }
}

/** Scales a picture and turns it upright. Any other file, or one that the browser cannot decode, is left as it is. */
export async function prepare(file: File): Promise<File> {
  if (!file.type.startsWith('image/') || file.type === 'image/svg+xml') return file
  const bitmap = await createImageBitmap(file, { imageOrientation: 'from-image' }).catch(() => undefined)
  if (!bitmap) return file
  try {
    const { width, height } = fit(bitmap.width, bitmap.height)
    const lossless = file.type === 'image/png' || file.type === 'image/gif'
    const fits = width === bitmap.width && height === bitmap.height
    if (lossless && fits && file.size <= SMALL_BYTES) return file

    const canvas = new OffscreenCanvas(width, height)
    const context = canvas.getContext('2d')
    if (!context) return file
    context.imageSmoothingQuality = 'high'
    context.drawImage(bitmap, 0, 0, width, height)
    let blob = lossless ? await canvas.convertToBlob({ type: 'image/png' }) : undefined
    if (!blob || blob.size > SMALL_BYTES) {
      // JPEG has no transparency, and would show it as black.
      context.globalCompositeOperation = 'destination-over'
      context.fillStyle = 'white'
      context.fillRect(0, 0, width, height)
      blob = await canvas.convertToBlob({ type: 'image/jpeg', quality: 0.86 })
    }
    const name = file.name.replace(/\.\w+$/, '') + (blob.type === 'image/png' ? '.png' : '.jpg')
    return new File([blob], name, { type: blob.type })
  } finally {
    bitmap.close()
  }
}
