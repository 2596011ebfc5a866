import { checkScreen, expect, fakeClaude, ok, test } from './harness/index.ts'
import { pushFor, setHidden } from './harness/push.ts'

test('notifications, from turning them on to removing the device', async ({ tailnet }) => {
  const desk = await tailnet.serve('desk', { env: fakeClaude() })
  const origin = tailnet.url('desk')
  const page = await tailnet.phone()
  const push = await pushFor(page, origin)
  const devices = async () => (await ok(desk.api.GET('/api/v1/push'))).devices
  const watched = await desk.session({ title: 'Watched' })
  const notify = page.getByRole('switch', { name: 'Notify this device' })
  const titles = async () => (await push.shown()).map(({ title }) => title)

  /** Opens an ask in a new session, and gives its push to the worker. */
  async function pushedAsk(command: string) {
    const { id } = await desk.session({ prompt: `ask ${command}` })
    const { Body, Notification } = await push.next(`${id}?ask=`)
    await push.deliver(Body)
    const shown = async () => (await push.shown()).find(({ link }) => link === Notification.Navigate)
    await expect.poll(shown).toBeDefined()
    return { id, ...(await shown())! }
  }

  async function answerOf(id: string) {
    await desk.until(id, ({ asks }) => !asks?.length)
    const { events } = await ok(desk.api.GET('/api/v1/sessions/{id}/events', { params: { path: { id } } }))
    return events.findLast((event) => event.kind === 'ask_closed')?.data.answer?.allow
  }

  await test.step('Home offers them, and one tap turns them on', async () => {
    await page.goto(origin)
    await page.getByRole('button', { name: 'Turn on' }).click()
    await expect.poll(devices).toHaveLength(1)
  })

  await test.step('a session on the screen is held back; a hidden tab with a live socket is not', async () => {
    await page.goto(origin + watched.path)
    await page.getByRole('textbox', { name: 'Message' }).fill('say hello')
    await page.getByRole('button', { name: 'Send', exact: true }).click()
    await expect.poll(async () => (await devices())[0]!.last?.result).toBe('held')
    await desk.until(watched.id, ({ unread }) => !unread)

    await setHidden(page, true)
    await desk.prompt(watched.id, 'ask ls')
    const { At } = await push.next(`${watched.id}?ask=`)
    const { active_at: asked } = await desk.state(watched.id)
    expect(Date.parse(At) - Date.parse(asked)).toBeLessThan(2000)
    expect(await push.received()).toHaveLength(1)
    await expect(page.getByRole('button', { name: 'Allow', exact: true })).toBeVisible()
    await setHidden(page, false)
    await page.getByRole('button', { name: 'Allow', exact: true }).click()
    await page.goto(origin + '/app/settings')
  })

  await test.step('a command that fits has Allow and Deny; one that does not has no Allow', async () => {
    const short = await pushedAsk('make test')
    expect(short).toMatchObject({ title: 'Run this on desk?', body: 'make test', actions: ['Allow', 'Deny'] })
    const long = await pushedAsk(`echo ${'x'.repeat(80)} && rm -r build`)
    const hidden = await pushedAsk('echo \u202eelif')
    expect([long.actions, hidden.actions]).toEqual([['Deny'], ['Deny']])
    await expect.poll(push.badge).toBe(3)

    await push.tap(short.link, 'allow')
    await push.tap(long.link, 'deny')
    expect([await answerOf(short.id), await answerOf(long.id)]).toEqual([true, false])
    await ok(desk.api.POST('/api/v1/sessions/{id}/stop', { params: { path: { id: hidden.id } } }))
    await expect.poll(push.shown).toEqual([])
    await expect.poll(push.badge).toBe(0)

    await page.goto(short.link)
    await expect(page.getByText('was already answered')).toBeVisible()
    await checkScreen(page, 'already-answered')
    await page.goto(origin + '/app/settings')
  })

  await test.step('every push is shown, and none links out of the app', async () => {
    const foreign = JSON.stringify({ notification: { title: 7, navigate: `${origin}.example.com/` } })
    for (const [i, body] of ['', 'not json', 'null', foreign].entries()) {
      await push.deliver(body)
      await expect.poll(titles).toEqual(Array(i + 1).fill('Something needs a look'))
    }
    expect((await push.shown()).map(({ link }) => link)).toEqual(Array(4).fill(origin + '/'))
  })

  await test.step('Settings sends a test, shows a refusal, and switches a kind off', async () => {
    await page.getByRole('button', { name: 'Send a test' }).click()
    await push.next('Notifications work')
    await expect(page.getByText('Sent just now')).toBeVisible()
    await push.refuse(403, 'BadJwtToken')
    await page.getByRole('button', { name: 'Send a test' }).click()
    await expect(page.getByText('Refused just now. The push service answered 403 BadJwtToken')).toBeVisible()
    await checkScreen(page, 'notifications')

    await page.getByRole('button', { name: 'Notify me when' }).click()
    await page.getByRole('switch', { name: 'A turn finishes' }).click()
    await expect.poll(devices).toMatchObject([{ off: ['turn_completed'] }])
    await checkScreen(page, 'notification-kinds')
  })

  await test.step('a subscription that has expired is replaced at the next launch', async () => {
    await push.refuse(410, 'Unregistered')
    const { id } = await desk.session({ prompt: 'ask ls' })
    await expect.poll(devices).toEqual([])
    await page.goto(origin + '/app/settings')
    await expect.poll(() => push.endpoints).toHaveLength(2)
    await push.next(id)
  })

  await test.step('a device that is removed elsewhere stays off, until it is turned on again', async () => {
    const { id } = (await devices())[0]!
    await page.goto('about:blank')
    await ok(desk.api.DELETE('/api/v1/push/devices/{id}', { params: { path: { id } } }))
    await page.goto(origin + '/app/settings')
    await expect(notify).not.toBeChecked()
    expect(await devices()).toEqual([])

    await notify.click()
    await page.getByRole('button', { name: /^Remove / }).click()
    await page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click()
    await expect(notify).not.toBeChecked()
    await expect.poll(devices).toEqual([])
  })
})

test.describe(() => {
  test.use({ userAgent: 'Mozilla/5.0 (iPhone; CPU iPhone OS 18_4 like Mac OS X) AppleWebKit/605.1.15 Safari/604.1' })

  test('an iPhone that has not installed the app is told how', async ({ page, fake }) => {
    await page.addInitScript(() => Reflect.deleteProperty(window, 'PushManager'))
    await fake.open(page, '/app/settings')
    await expect(page.getByText('Add to Home Screen')).toBeVisible()
    await checkScreen(page, 'notifications-iphone')
  })
})
