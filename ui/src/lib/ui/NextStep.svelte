<!-- @component What holds a session up, with the first of the ways on as a button and the others in a menu. -->
<script lang="ts" module>
  export interface Step {
    label: string
    hint?: string
    run: () => unknown
  }
</script>

<script lang="ts">
  import type { Snippet } from 'svelte'
  import { localTimes } from '../local-times'
  import Button from './Button.svelte'
  import Menu from './Menu.svelte'
  import { watchOverflow } from './overflow'
  import Prose from './Prose.svelte'
  import { attempt } from './toast.svelte'

  interface Props {
    problem?: { detail: string; remedy?: string }
    steps: Step[]
    /** A screen reader says it at once. */
    urgent?: boolean
    /** Nothing needs doing, so no button stands out. */
    settled?: boolean
    children?: Snippet
  }
  const { problem, steps, urgent, settled, children }: Props = $props()

  let busy = $state(false)
  const [first, ...others] = $derived(steps)
  // A remedy that only names the button under it is left out.
  const remedy = $derived(problem?.remedy === `${first?.label}.` ? undefined : problem?.remedy)
  let long = $state(false)

  async function take({ run }: Step) {
    busy = true
    await attempt(async () => run())
    busy = false
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<div
  class="words"
  role={urgent ? 'alert' : 'status'}
  tabindex={long ? 0 : undefined}
  {@attach watchOverflow((overflows) => (long = overflows))}
>
  <div>
    {#if problem}<p><Prose text={localTimes(problem.detail)} /></p>{/if}
    {#if remedy}<p class="remedy"><Prose text={localTimes(remedy)} /></p>{/if}
    {@render children?.()}
  </div>
</div>
{#if first}
  <div class="steps">
    {#if others.length}
      <Menu
        label="Other ways on"
        disabled={busy}
        items={others.map((step) => ({ label: step.label, hint: step.hint, onselect: () => take(step) }))}
      />
    {/if}
    <Button variant={settled ? 'secondary' : 'primary'} {busy} onclick={() => take(first)}>{first.label}</Button>
  </div>
{/if}

<style>
  .words {
    min-height: 0;
    margin-bottom: var(--s3);
    padding: 0 var(--s3);
    overflow-y: auto;
    outline-offset: -2px;
    font-size: var(--text-s);
    overflow-wrap: anywhere;
  }
  .remedy {
    margin-top: 2px;
    color: var(--text-2);
  }
  .steps {
    display: flex;
    flex: none;
    justify-content: end;
    gap: var(--s2);
    padding: 0 var(--s3) var(--s3);
  }
  .steps > :global(:last-child) {
    flex: 0 1 24rem;
    overflow-wrap: anywhere;
  }
</style>
