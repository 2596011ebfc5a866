import type { Page } from '@playwright/test'
import { expect } from './harness/index.ts'

/** The parts of a chat. A prompt holds its script, so look for the agent's words in `replies`. */
export function chatOn(page: Page) {
  const conversation = page.getByRole('region', { name: 'Conversation' })
  const card = page.locator('[data-ask]').filter({ visible: true })
  const message = page.getByRole('textbox', { name: 'Message' })
  const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true })
  const replies = conversation.locator('.markdown')
  /** Brings up the composer, which an ask or a problem may stand in front of. */
  const write = () =>
    expect(async () => {
      const call = page.locator('[data-dock]').getByRole('button', { name: /^(Write a message|\d+ queued)$/ })
      if (!(await message.isVisible())) await call.click({ timeout: 1000 })
      await expect(message).toBeVisible({ timeout: 1000 })
    }).toPass({ timeout: 30_000 })
  return {
    write,
    problem: page.getByRole('group', { name: 'Problem', exact: true }),
    /** Takes one of the ways on from a problem's menu. */
    async other(name: string | RegExp) {
      await button('Other ways on').click()
      await page.getByRole('menuitem', { name, exact: true }).click()
    },
    conversation,
    card,
    message,
    button,
    replies,
    group: (name: string) => page.getByRole('group', { name, exact: true }),
    answer: (name: string | RegExp) => card.getByRole('button', { name, exact: true }).click(),
    said: (text: string | RegExp) => expect(replies.filter({ hasText: text }).last()).toBeVisible(),
    idle: () => expect(button('Stop')).toBeHidden(),
    async send(text: string) {
      await write()
      await message.fill(text)
      await button('Send').click()
    },
    async mode(name: string) {
      await button(/^Mode:/).click()
      await page.getByRole('menuitemradio', { name: new RegExp(`^${name} `) }).click()
      await expect(button(`Mode: ${name}`)).toBeVisible()
    },
  }
}

/** Draws a picture in the browser: red on the left, blue on the right. */
export async function drawPicture(page: Page, width: number, height: number, type = 'image/png') {
  const url = await page.evaluate(
    ([width, height, type]) => {
      const canvas = Object.assign(document.createElement('canvas'), { width, height })
      const context = canvas.getContext('2d')!
      for (const [half, colour] of ['#d9534f', '#3b78d8'].entries()) {
        context.fillStyle = colour
        context.fillRect((half * width) / 2, 0, width / 2, height)
      }
      return canvas.toDataURL(type)
    },
    [width, height, type] as const,
  )
  return Buffer.from(url.split(',')[1]!, 'base64')
}
